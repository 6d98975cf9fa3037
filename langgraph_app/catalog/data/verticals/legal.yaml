# A starting point, not legal advice. The patterns match English only.
description: A legal disclosure, and no promise of an outcome.
disclosures:
  - This is general information, not legal advice, and it creates no lawyer-client relationship. Laws differ from place to place.
forbidden_claims:
  - pattern: '\bguarantee[sd]? (\w+ ){0,3}?(win|victory|outcome|results?|settlement|acquittal)\b|\b(victory|outcome|settlement|success) is guaranteed\b|\b(you|we)(''ll| will) (\w+ly |always )?win\b|\b(100 ?(%|percent)) (success|win) rate\b'
    reason: Do not promise the outcome of a case.
  - pattern: '\b(you (do not|don''t|won''t|will not|never) need|no need (for|to hire)) an? (lawyer|attorney|solicitor)\b'
    reason: Do not tell readers that they need no lawyer.
  - pattern: '\b(we are|we''re|our firm is) the (best|top|number one) (\w+ ){0,2}?(lawyers?|attorneys?|solicitors?|firm)\b'
    reason: Do not claim to be the best.
