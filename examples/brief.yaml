# The company in these sources, and every figure about it, are invented.
topic: What Fernway Grocers learned from its electric van pilot
audience: managers of small delivery fleets
words: 400
sources: [sources]
disclosures:
  - Fernway Grocers and all figures in this article are invented for this example.
