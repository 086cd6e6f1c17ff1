"""Fingerprints name what users have stored. A change here has every workspace computed again."""

from knockon.adapters.lake.fingerprint import file_fingerprint, fingerprint
from knockon.adapters.lake.memo import text_keys
from knockon.adapters.lake.records import Part


def test_the_hashes_are_the_first_releases(tmp_path):
    (tmp_path / "file").write_bytes(b"rain\n")
    assert fingerprint("stage", 2, {"b": [1.5, None], "a": "pluie é"}, []) == "e1374c3fac06741e32022cb7"
    assert file_fingerprint(tmp_path / "file") == "f202e87cab496ad725349f27"
    assert text_keys(["rain"]).item() == "319b44c570a417ff3444896c"
    assert Part(table="pairs", path="lake/pairs/a/pairs.parquet", labels={"dataset": "mine"}).id == 463161916925717411
