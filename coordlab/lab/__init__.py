"""What the oTree apps share: seats, takeover, payment, export and safe settings."""
