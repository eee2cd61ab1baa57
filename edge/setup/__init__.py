"""What the set-up commands of edge-rig do."""
