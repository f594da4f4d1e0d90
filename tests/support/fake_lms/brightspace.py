"""How Brightspace's registration and token endpoint differ. Its other services are not modelled."""

from tests.support.fake_lms.keys import BadTokenError
from tests.support.fake_lms.moodle import Moodle

AUDIENCE = "https://api.brightspace.com/auth/token"


class Brightspace(Moodle):
    family = "desire2learn"

    def check_audience(self, claims, expected):
        if claims.get("aud") != (AUDIENCE if expected == self.url("token") else expected):
            raise BadTokenError("the audience is invalid")

    def build_extra_configuration(self):
        return {"authorization_server": AUDIENCE}

    def evaluate_registration_rules(self, tool):
        return {"placements": not any("placements" in message for message in tool.get("messages", ()))}
