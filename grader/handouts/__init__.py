"""What an instructor hands out: papers, keys and question banks. None of it needs a database."""
