<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="flitsmith regress" tests="{{ passed + failed }}" failures="{{ failed }}" errors="0">
{%- for case in cases %}
    <testcase classname="verify" name="{{ case.name }}" time="{{ "{:.3}"|format(case.seconds) }}">
{%- if let Some(error) = case.error %}
      <failure message="{{ error }}">{{ case.repeat }}</failure>
{%- endif %}
    </testcase>
{%- endfor %}
  </testsuite>
</testsuites>
