"""What a student may do and see on an exercise."""
