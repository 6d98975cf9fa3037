version: 1
tasks:
  shape:
    user: |
      Reply with only JSON of this shape: {{ shape }}
  patch:
    user: |
      One part of your reply, {{ path }}, is faulty or missing:
      {% for problem in problems %}
      - {{ problem }}
      {% endfor %}
      Give that part alone, corrected. Reply with only JSON of this shape: {{ shape }}
  correct:
    user: |
      Your last reply could not be used:
      {% for problem in problems %}
      - {{ problem }}
      {% endfor %}
      Give the whole reply again, corrected, with no comment. Reply with only JSON of this shape: {{ shape }}
