"""An eight-week, test-driven course, generated from the textbook.

The teaching     syllabus, lessons/, script_helpers, materials
Handing it out   student_copy, notebooks, in_notebook
One function     statements, answers, cases, chance/, mistakes, results, checking
One student      submissions, worker, grading, reports
With a pencil    problems, worksheet
"""
