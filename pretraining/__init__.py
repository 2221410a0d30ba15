"""Makes the files in fer_ros/weights. Never installed; docs/models.md has the commands."""
