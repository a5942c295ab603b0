"""What each reviewer adds that no other says."""
