"""Watch each algorithm run, step by step, beside its code: on one page, or in a notebook.

data       the small two-column table that every section uses, made with `columns` and `tidying`
sections/  one file for each algorithm: it runs the textbook, and describes each step
steps      what a step is: pictures, a sentence, and marked lines of the textbook
page       the HTML, with `pictures` for the SVG and `listing` for the code
"""

from minirisk.explore.api import section, write_page
from minirisk.explore.page import Section
