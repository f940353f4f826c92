"""What Core's backup manager asks of the Supervisor. Backups are recorded, and hold nothing."""

import json
import uuid
from datetime import UTC, datetime

from tests.fakes.supervisor import Api


class NewBackup(Api):
    def post(self):
        asked, job, slug = json.loads(self.request.body), uuid.uuid4().hex, uuid.uuid4().hex[:8]
        now, answers = datetime.now(UTC).isoformat(), self.supervisor.answers
        place = {"protected": bool(asked.get("password")), "size_bytes": 1}
        backup = {
            "slug": slug,
            "name": asked["name"],
            "date": now,
            "type": "partial",
            "location_attributes": {".local": place},
            "compressed": True,
            "supervisor_version": "2026.08.0",
            "homeassistant": "2026.11.0",
            "addons": [],
            "repositories": [],
            "folders": [],
            "extra": asked.get("extra"),
            "homeassistant_exclude_database": asked.get("homeassistant_exclude_database"),
            "content": {"homeassistant": True, "addons": [], "folders": []},
        }
        answers["/backups"] = {"backups": [*answers["/backups"]["backups"], backup]}
        answers[f"/backups/{slug}/info"] = backup
        answers[f"/jobs/{job}"] = {
            "name": "backup_manager_partial_backup",
            "reference": slug,
            "uuid": job,
            "progress": 100,
            "stage": None,
            "done": True,
            "errors": [],
            "created": now,
            "child_jobs": [],
            "extra": None,
        }
        self.ok({"job_id": job})


ROUTES = [("/backups/new/partial", NewBackup)]
