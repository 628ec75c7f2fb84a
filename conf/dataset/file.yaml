# Your own table: CSV, TSV, Parquet, ARFF or Excel. See docs/your-tables.md.
_target_: fsbench.datasets.load_file
path: ???          # a file, or a folder of them
target: null       # the class column, by name or by position from 0; null is the last
drop: []           # columns to leave out
groups: null       # the column of subjects, whose rows stay on one side of every split
categories: []     # columns whose values are levels even if they are numbers
missing: []        # further marks for a gap, such as -999

# How the file is written. null is as the file suggests.
header: null       # true or false: does the first row hold names?
skip: null         # rows above the table
delimiter: null    # comma, semicolon, tab, pipe, space, or one character
quote: double      # or single
decimal: null      # point or comma
date_format: null  # such as '%d/%m/%Y'
encoding: utf-8    # or cp1252, utf-16, ...
sheet: null        # null is the largest
