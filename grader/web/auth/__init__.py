"""Browser sessions, including those inside an LMS frame."""
