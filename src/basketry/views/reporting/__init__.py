"""The parts of a report. `views/report.py` puts them together, with the files in `views/page`."""
