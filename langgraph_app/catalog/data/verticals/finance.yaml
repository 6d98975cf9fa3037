# A starting point, not legal advice. The patterns match English only.
description: A risk disclosure, and no promise of returns.
disclosures:
  - This is general information, not financial advice. Investments can lose value, and past performance does not predict future results.
forbidden_claims:
  - pattern: '\bguarantee[sd]? ([\w%.$-]+ ){0,4}?(returns?|profits?|gains?|income|yields?)\b|\b(returns?|profits?|gains?) (is|are) (\w+ly )?guaranteed\b|\bguaranteed to (grow|rise|double|pay off|make|earn|beat|outperform)\b'
    reason: Do not guarantee a return.
  - pattern: '\brisk[ -]free\b(?! (interest )?rates?\b)|\b(no|zero)[ -]risk\b(?! (of|that|assessment|management)\b)|\b(can''t|cannot|never) lose( money|(?! \w))'
    reason: Do not say that an investment has no risk.
  - pattern: '\bget rich quick(ly)?\b(?! schemes?\b)|(^|\bwill )(double|triple) your (money|investment|savings)\b|\bwill make you (rich|a millionaire)\b'
    reason: Do not promise wealth.
  - pattern: '\bguaranteed (loan |credit )?approval\b|\bapproval is guaranteed\b'
    reason: Do not guarantee approval for credit.
