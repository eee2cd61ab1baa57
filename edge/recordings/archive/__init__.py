"""The rig's own recording."""
