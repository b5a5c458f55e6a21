"""Makes the parameters of `humanlike`, and the evidence on it, from a corpus of human play.

Run it as `python -m coordlab.fitting.calibration CORPUS`. Nothing else imports this folder.
"""
