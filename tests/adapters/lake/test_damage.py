from knockon.adapters.lake.damage import set_aside
from knockon.adapters.progress import listening


def test_what_is_set_aside_is_named_and_kept(tmp_path):
    path, said = tmp_path / "a.parquet", []
    with listening(said.append):
        for content in ("first", "second"):
            path.write_text(content)
            set_aside(path, ValueError("cut short\nat byte 5"))
        set_aside(path, "already gone")

    assert sorted(file.read_text() for file in tmp_path.rglob("a.parquet.*")) == ["first", "second"]
    assert not list(tmp_path.rglob("*.parquet"))
    assert [message.startswith(f"{path} is damaged (cut short)") for message in said] == [True, True]
