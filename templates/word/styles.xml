{# A style's id is its name without spaces, in title case: word_styles.py gives the user's styles the same. #}
{% macro style(name, parent, kind="paragraph", built_in=true, next="") -%}
<w:style w:type="{{ kind }}" w:styleId="{{ name.title().replace(' ', '') }}"{% if not parent %} w:default="1"{% elif not built_in %} w:customStyle="1"{% endif %}><w:name w:val="{{ name }}"/>
{%- if parent %}<w:basedOn w:val="{{ parent }}"/>{% endif %}{% if next %}<w:next w:val="{{ next }}"/>{% endif %}<w:qFormat/>{{ caller() }}</w:style>
{%- endmacro %}
{% macro font(points, colour="", bold=false) -%}
<w:rPr>{% if bold %}<w:b/><w:bCs/>{% endif %}{% if colour %}<w:color w:val="{{ colour }}"/>{% endif %}<w:sz w:val="{{ (points * 2)|int }}"/><w:szCs w:val="{{ (points * 2)|int }}"/></w:rPr>
{%- endmacro %}
{% macro spaced(before, after, keep=false, outline=none) -%}
<w:pPr>{% if keep %}<w:keepNext/><w:keepLines/>{% endif %}<w:spacing w:before="{{ before }}" w:after="{{ after }}"/>{% if outline is not none %}<w:outlineLvl w:val="{{ outline }}"/>{% endif %}</w:pPr>
{%- endmacro %}
{% set muted = "5B6770" %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="20"/><w:szCs w:val="20"/><w:lang w:val="{{ language }}"/></w:rPr></w:rPrDefault><w:pPrDefault/></w:docDefaults>
{% call style("Normal", "") %}<w:pPr><w:widowControl/></w:pPr>{% endcall %}
{% call style("Default Paragraph Font", "", "character") %}{% endcall %}
{% call style("Normal Table", "", "table") %}<w:tblPr><w:tblInd w:w="0" w:type="dxa"/></w:tblPr>{% endcall %}
{% call style("Body Text", "Normal") %}{{ spaced(80, 80) }}{% endcall %}
{% call style("Eyebrow", "Normal", built_in=false) %}{{ spaced(0, 0, true) }}<w:rPr><w:caps/><w:color w:val="{{ muted }}"/><w:spacing w:val="14"/><w:sz w:val="17"/></w:rPr>{% endcall %}
{% call style("Title", "Normal", next="BodyText") %}{{ spaced(0, 0, true) }}{{ font(22, bold=true) }}{% endcall %}
{% call style("Subtitle", "Normal", next="BodyText") %}{{ spaced(0, 260) }}{{ font(10.5, muted) }}{% endcall %}
{% call style("Verdict", "Normal", built_in=false) %}<w:pPr><w:keepLines/><w:spacing w:before="0" w:after="60"/><w:ind w:left="240" w:right="160"/></w:pPr>{% endcall %}
{% call style("Verdict Headline", "Verdict", built_in=false) %}<w:pPr><w:keepNext/></w:pPr>{{ font(15, bold=true) }}{% endcall %}
{% call style("heading 1", "Normal", next="BodyText") %}{{ spaced(440, 100, true, 0) }}{{ font(15, bold=true) }}{% endcall %}
{% call style("heading 2", "Normal", next="BodyText") %}{{ spaced(260, 60, true, 1) }}{{ font(12, bold=true) }}{% endcall %}
{% call style("Summary Heading", "Heading2", built_in=false) %}{{ spaced(240, 60, true, 0) }}{% endcall %}
{% call style("Subhead", "Normal", built_in=false) %}{{ spaced(180, 40, true) }}<w:rPr><w:b/><w:bCs/></w:rPr>{% endcall %}
{% call style("caption", "Normal", next="BodyText") %}{{ spaced(140, 40, true) }}{{ font(9, bold=true) }}{% endcall %}
{% call style("Note", "Normal", built_in=false) %}{{ spaced(80, 80) }}{{ font(9, muted) }}{% endcall %}
{% call style("List Paragraph", "Normal") %}{{ spaced(20, 20) }}{% endcall %}
{% call style("Table Text", "Normal", built_in=false) %}<w:pPr><w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/><w:ind w:left="0" w:firstLine="0"/><w:jc w:val="left"/></w:pPr>{{ font(table_points) }}{% endcall %}
{% call style("Table Small", "TableText", built_in=false) %}{{ font(table_points - 1, muted) }}{% endcall %}
{% call style("Table Head", "TableSmall", built_in=false) %}{% endcall %}
{% call style("Gap", "Normal", built_in=false) %}<w:pPr><w:spacing w:before="0" w:after="0" w:line="40" w:lineRule="exact"/></w:pPr>{% endcall %}
{% call style("TOC Heading", "Normal") %}{{ spaced(440, 100, true) }}{{ font(15, bold=true) }}{% endcall %}
{% call style("toc 1", "Normal") %}<w:pPr><w:tabs><w:tab w:val="left" w:pos="400"/></w:tabs><w:spacing w:after="30"/></w:pPr>{% endcall %}
{% call style("header", "Normal") %}{{ font(8.5, muted) }}{% endcall %}
{% call style("footer", "Normal") %}{{ font(8.5, muted) }}{% endcall %}
{% call style("Hyperlink", "DefaultParagraphFont", "character") %}<w:rPr><w:color w:val="1B5E8C"/></w:rPr>{% endcall %}
{% call style("Report Table", "NormalTable", "table", false) %}
<w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="4" w:color="DDE3E8"/><w:insideH w:val="single" w:sz="4" w:color="DDE3E8"/></w:tblBorders>
<w:tblCellMar><w:top w:w="40" w:type="dxa"/><w:left w:w="0" w:type="dxa"/><w:bottom w:w="40" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="6" w:color="16202A"/></w:tcBorders></w:tcPr></w:tblStylePr>
{% endcall %}
{% call style("Report Matrix", "NormalTable", "table", false) %}
<w:tblPr><w:tblBorders><w:insideH w:val="single" w:sz="12" w:color="FFFFFF"/><w:insideV w:val="single" w:sz="12" w:color="FFFFFF"/></w:tblBorders>
<w:tblCellMar><w:top w:w="40" w:type="dxa"/><w:left w:w="0" w:type="dxa"/><w:bottom w:w="40" w:type="dxa"/><w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr>
{% endcall %}
</w:styles>
