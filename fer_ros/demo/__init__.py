"""The demo's scene, its bag and its player."""
