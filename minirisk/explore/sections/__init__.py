"""One file for each section. It has a TITLE, a SHORT_TITLE, an IDEA and `steps(data)`.

`steps` runs the textbook, and then asks its small functions for the values along the way. No
sentence may claim more than its numbers show, because the rows may be anyone's.
"""
