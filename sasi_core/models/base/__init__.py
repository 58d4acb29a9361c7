"""What every model shares: the stored form, the way from texts to scores, and calibration."""
