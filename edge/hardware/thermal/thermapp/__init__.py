"""The Opgal Therm-App, a USB bulk device. firmware_notes/therm-app.md has its protocol."""
