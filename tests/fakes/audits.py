"""An audit outside any flow."""

from knockon.adapters.lake.records import RunRecord, now
from knockon.adapters.lake.workspace import Workspace
from knockon.tasks.publish.audit import audit


def failed_checks(root, parts):
    record = RunRecord(number=1, experiment="test", started_at=now(), settings="{}", versions={})
    return [check for check in audit(Workspace(root), record, parts, None) if not check.success]
