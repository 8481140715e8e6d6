"""One program for each SDK: `python -m recorder.drivers.NAME OUTPUT MODE`, prompt on standard input."""
