# What every article must say, and may never claim, in any vertical.
# For one field alone, make health.yaml, finance.yaml, legal.yaml or a file of your own.

# disclosures:
#   - This article was drafted with AI.
# forbidden_claims:
#   - phrase: fastest on the market
#     reason: Do not rank us against competitors.
#   - pattern: 'never (fails|goes down)'
#     reason: Do not promise perfect uptime.
