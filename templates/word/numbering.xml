{# Number 1 is the sections', 2 the bullets', and each further one a numbered list's. #}
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1"/><w:pPr><w:ind w:left="480" w:hanging="480"/></w:pPr></w:lvl></w:abstractNum>
{% for start in [none] + starts %}
<w:abstractNum w:abstractNumId="{{ loop.index + 1 }}">
{% for level in range(9) %}
<w:lvl w:ilvl="{{ level }}"><w:start w:val="{{ 1 if start is none else start }}"/><w:numFmt w:val="{{ 'bullet' if start is none else 'decimal' }}"/><w:lvlText w:val="{{ '•' if start is none else '%' ~ loop.index ~ '.' }}"/><w:pPr><w:ind w:left="{{ 320 * loop.index }}" w:hanging="320"/></w:pPr></w:lvl>
{% endfor %}
</w:abstractNum>
{% endfor %}
{% for number in range(1, starts|length + 3) %}
<w:num w:numId="{{ number }}"><w:abstractNumId w:val="{{ number }}"/></w:num>
{% endfor %}
</w:numbering>
