# How your team writes. This file reaches every article, whatever its template or style.
# Remove the # from a line to turn it on. Lists add to the shipped ones.

# voice: Write as a helpful colleague would, in short sentences.
# reading_grade: 8
# stock_phrase_limit: 0
# banned_terms:
#   - synergy
#   - best-in-class
# preferred_terms:
#   - use: customer
#     instead_of: [client, end user]
