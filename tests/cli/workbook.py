"""Writes the workbook of tables_test.cpp with a library that shares no code with Weir's reader."""

import sys
from datetime import datetime

from openpyxl import Workbook

book = Workbook()
book.active.append(["Notes on another sheet"])
sheet = book.create_sheet("Arrivals")
for row in [["January"], [], ["At", "who", "kg"], [datetime(2027, 1, 20, 6), "Zoë", 1.5], [datetime(2027, 1, 21, 12), "Al", 2]]:
    sheet.append(row)
book.save(sys.argv[1])
