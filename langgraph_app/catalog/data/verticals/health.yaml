# A starting point, not legal advice. The patterns match English only.
description: A medical disclosure, and no promise of a cure or of safety.
disclosures:
  - This is general information, not medical advice. Talk to a qualified health professional about your own care.
forbidden_claims:
  - pattern: '\b(cures?|cured(?! (meats?|ham|fish|pork)\b)|curing|heals?|reverses?) (for )?(\w+ ){0,3}?(cancer|diabetes|autism|alzheimer|dementia|arthritis|asthma|depression|anxiety|insomnia|covid|hiv|diseases?|illness(es)?)\b|\b(miracle|guaranteed|instant|proven) (cure|remedy)|\b(will|guaranteed to|proven to) cure\b|\b(cancer|diabetes|autism|dementia|arthritis|asthma) (can|will) be (cured|reversed) (with|by)\b'
    reason: Do not promise a cure.
  - pattern: '\b(100 ?(%|percent)|completely|totally|perfectly|absolutely) (safe|effective|harmless)\b|(?<!\b(most|many|some) (\w+ ){2})\b(no|zero|without( any)?|free (of|from)) side[ -]effects\b|\brisk[ -]free\b'
    reason: Do not say that a treatment is wholly safe or always works.
  - pattern: '\bguarantee[sd]? (\w+ ){0,2}?(results|recovery|relief|weight loss|to (work|lose))\b|\b(results|recovery|relief|weight loss) (is|are) guaranteed\b'
    reason: Do not guarantee a health result.
  - pattern: '(^|\byou (can|should) (safely |now )?)(stop|quit|skip) (taking )?your (\w+ )?(medications?|medicines?|insulin|treatment)\b(?!.*\b(doctor|clinician|pharmacist)\b)|\bno need (to see|for) (a|your) doctor\b'
    reason: Do not tell readers to drop treatment or do without a doctor.
