"""What participants read: instructions, quiz, screens and prompts, in the study's language.

It may import `policies`, `play` and what lies below them. It needs no server and no database.
"""
