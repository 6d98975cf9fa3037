"""Text in any script as positioned outlines, for the PDF and the chart.

HarfBuzz does the shaping. This package chooses fonts, breaks lines and orders them.
"""
