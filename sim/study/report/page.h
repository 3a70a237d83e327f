/* An HTML page as it is written. Every text is escaped here, and only here. */
#pragma once

#include "sim/study/plot/figure.h"

typedef struct {
  tr_string html;
  const char *path;
  int figures;
  tr_error error; /* of the first figure that could not be drawn */
} tr_page;

void tr_page_begin(tr_page *page, const char *title);
bool tr_page_save(tr_page *page, tr_error *error);

/* <TAG>text</TAG>. `tag` is the program's own, and may hold attributes. */
void tr_page_element(tr_page *page, const char *tag, const char *text);

/* A paragraph, with what stands between backquotes set as code. */
void tr_page_paragraph(tr_page *page, const char *text);

/* As inline SVG. */
void tr_page_figure(tr_page *page, const tr_figure *figure);

/* A text that is shown as it is, when the reader opens it. */
void tr_page_listing(tr_page *page, const char *summary, const char *text, bool open);

/* A table's first row holds its headings. A row's `style` is a class of report.css, or "". */
void tr_page_begin_table(tr_page *page);
void tr_page_heading(tr_page *page, const char *text, bool is_number);
void tr_page_row(tr_page *page, const char *style);
void tr_page_cell(tr_page *page, const char *text, bool is_number);
void tr_page_end_table(tr_page *page);
