# Your own table, or a folder of them. See docs/your-tables.md for the formats.
_target_: fsbench.datasets.load_file
path: ???          # a file, or a folder of them
target: null       # the column to predict, by name or by position from 0; null is the last
task: auto         # or classification, regression
labels: null       # a second file that holds the target
drop: []           # columns to leave out
groups: null       # the column of subjects, whose rows stay on one side of every split; null detects, none does not
time: null         # the column along which folds go forward; null detects, none does not
categories: []     # columns whose values are levels even if they are numbers
numbers: []        # columns that are numeric features whatever they look like
missing: []        # further marks for a missing value, such as -999

# How the file is written. null is as the file suggests.
transpose: false   # true if the samples are the columns
header: null       # true or false: does the first row hold names?
skip: null         # rows above the table
delimiter: null    # comma, semicolon, tab, pipe, space, or one character
quote: double      # or single
decimal: null      # point or comma
date_format: null  # such as '%d/%m/%Y'
encoding: utf-8    # or cp1252, utf-16, ...
sheet: null        # a workbook's sheet or a .mat file's matrix; null is the largest
