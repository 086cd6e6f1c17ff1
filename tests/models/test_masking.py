import time

import pytest

from knockon.models.masking import masked


@pytest.mark.parametrize(
    ("before", "private", "after", "mark"),
    [
        *(("RT ", name, ": help", "[user]") for name in ("@Ana_1", "@ana@example.social", "@ana-b.bsky.social")),
        ("ask ", "ana.bsky.social", " now", "[user]"),
        ("thanks ", "@ana", ".Please share", "[user]"),
        ("RT", "@ana", ":", "[user]"),
        ("says ", "u/ana_b", "", "[user]"),
        ("https://twitter.com/", "ana_1", "/status/901237891468152833", "[user]"),
        ("see x.com/", "ana", " now", "[user]"),
        ("https://bsky.app/profile/", "ana.example.org", "/post/3kabc", "[user]"),
        ("https://example.social/", "@ana", "/110000000000000001", "[user]"),
        ("https://wa.me/", "15550100123", "", "[phone]"),
        *(("write to ", address, ".", "[email]") for address in ("ana.b+x@mail.example.org", "ana[at]example.org")),
        *(
            ("On the roof, ", number, " please", "[phone]")
            for number in (
                *("713-555-0142", "(713) 555-0142", "1.800.555.0142", "7135550142", "555-0142", "+44 20 7946 0958"),
                *("0789/555012", "06 39 98 12 34", "06.39.98.12.34", "+55 (11) 95550-1234", "981 555 012"),
                *("09175550123", "8 495 555-01-23", "٠٧٩٥٥٥٠١٢٣", "1800 555 012"),
            )
        ),
        ("tel. ", "55 50 12 34", "", "[phone]"),
        ("", "713-555-0142", " 245 customers", "[phone]"),
        *(
            ("Help at ", address, ", hurry", "[address]")
            for address in (
                *(
                    "4512 Elm St",
                    "12 N. Old Mill Road Apt 4B",
                    "4512 elm street",
                    "310 W 34th Ave SW",
                    "#8 Aida Street",
                ),
                *("1552-1556 Elm St", "18200 Highway 6", "apt #204", "PO Box 1429", "Calle de Alcalá 42"),
                *("Carrera 7 # 45-10", "Via Roma, 12", "Rua das Flores, 123", "12 bis rue de la Paix"),
                *("Hauptstraße 5a", "Berliner Str. 17"),
            )
        ),
        ("we are trapped at ", "5815 Larkwood", " with kids", "[address]"),
    ],
)
def test_what_leads_to_a_person_is_masked(before, private, after, mark):
    assert masked(before + private + after) == masked(before + mark + after) == before + mark + after


@pytest.mark.parametrize(
    "text",
    [
        *("30 state highway bridges destroyed", "245 customers without power", "Highway 6 and FM 1960 are shut"),
        *("4500 block of Main St", "3 dead on Main Street", "2 feet of water on Elm Rd", "12 Houston Road Closures"),
        *("Call 911 now", "call 911 1500 trapped", "1,250,000 evacuated", "1 250 000 évacués", "1234567 people"),
        *("$125000000 in damage", "R$ 1.250.300", "500-1000 homes", "floods of 1929 1935 2001", "from 2006-2008"),
        *("2017-08-27 14:05:00", "27/08/2017 1400", "15.02.2013", "M 7.6 at 29.760427 -95.369803", "shut @5pm @ noon"),
        *(
            "Hwy 59 288 610",
            "the 410 South Loop is shut",
            "auf Platz 3",
            "Aug 27 Main St flooded",
            "via Reuters 12 dead",
            "via Channel 7",
            "Unit 3 is offline",
        ),
        *("https://x.com/i/status/9012378914", "https://t.co/a1234567", "pic.twitter.com/Ab12", "901237891468152833"),
    ],
)
def test_figures_and_roads_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "1-", "a.", "a@", "a-", "1 Aa ", "Calle Aa ", "x.com/", "(1", "Via Aaaaaaa"]
)
def test_the_longest_text_is_quick(piece):
    start = time.process_time()
    masked(piece * (30_000 // len(piece)) + " 1x")
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Flooded and they can't escape 6127 Eastmoor Dayton", "Flooded and they can't escape [address] Dayton"),
        ("Please help, trapped at 4031 McCabe off Hill", "Please help, trapped at [address] off Hill"),
        ("150 People Trapped, 345 Homes Lost", None),
        ("125 Dayton residents are stranded since the 2017 Flood", None),
        ("The 737 Boeing was late", None),
    ],
)
def test_a_call_for_help_loses_its_address_even_with_no_word_for_street(text, expected):
    assert masked(text) == (expected or text)
