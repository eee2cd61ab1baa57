"""Every setting, the devices' and the broker's too."""
