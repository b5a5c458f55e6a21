"""What a study's settings need before oTree starts: credentials, and a config's own keys.

It may import what lies below `coordlab.lab`, and no other folder of it.
"""
