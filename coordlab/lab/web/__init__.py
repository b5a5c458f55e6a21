"""What a participant's browser meets: start links, pages, chat and the status socket.

It may import `storage` and what lies below it.
"""
