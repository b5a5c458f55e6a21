"""From the payments export to what is handed out."""
