"""Telegram Desktop's JSON exports, of one chat or of a whole account."""

from typing import Any

from .post import NO_POST, Entries, LeftOut, Post, Record, at

_DIRECT = ("personal_chat", "saved_messages", "bot_chat", "replies", "verification_codes")


def read(record: Record) -> Entries | None:
    if isinstance(record.get("messages"), list) and "type" in record:
        return _chat(record, is_private=record["type"] in _DIRECT) or NO_POST
    lists = [chats for key in ("chats", "left_chats") if isinstance(chats := at(record, f"{key}.list"), list)]
    if not lists:
        return None
    # A closed group is read only where it was exported by itself, and so was chosen.
    chats = [chat for chats in lists for chat in chats]
    return [entry for chat in chats for entry in _chat(chat, not chat["type"].startswith("public"))] or NO_POST


def _chat(chat: Record, is_private: bool) -> list[Post | LeftOut]:
    return [
        LeftOut.NO_POST if message.get("type") == "service" else LeftOut.PRIVATE if is_private else _post(chat, message)
        for message in chat.get("messages") or ()
    ]


def _post(chat: Record, message: Record) -> Post:
    channel = chat.get("id") or chat.get("name")
    has_links = chat.get("id") and chat["type"].endswith(("channel", "supergroup"))
    return Post(
        "telegram",
        f"telegram:{channel}:{message['id']}",
        _plain(message.get("text") or at(message, "poll.question")),
        # `date` is on the exporter's clock. Exports from before 2022 have nothing else.
        message.get("date_unixtime") or message.get("date"),
        f"https://t.me/c/{channel}/{message['id']}" if has_links else None,
        message.get("from_id") or message.get("from"),
        is_repost="forwarded_from" in message,
        latitude=at(message, "location_information.latitude"),
        longitude=at(message, "location_information.longitude"),
        place=message.get("place_name"),
    )


def _plain(text: Any) -> str:
    parts = text if isinstance(text, list) else [text or ""]
    return "".join(part["text"] if isinstance(part, dict) else str(part) for part in parts)
