#include "sim/study/report/page.h"

#include "model/base/built_in.h"
#include "model/base/file.h"
#include "model/base/text.h"

#include <stdlib.h>
#include <string.h>

static void add_escaped(tr_page *page, const char *text, size_t length) {
  for (const char *letter = text; letter < text + length; letter++)
    if (strchr("<>&\"", *letter))
      tr_concat(&page->html, "&#%d;", *letter);
    else
      tr_concat_bytes(&page->html, letter, 1);
}

void tr_page_element(tr_page *page, const char *tag, const char *text) {
  tr_concat(&page->html, "<%s>", tag);
  add_escaped(page, text, strlen(text));
  tr_concat(&page->html, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void tr_page_paragraph(tr_page *page, const char *text) {
  tr_concat(&page->html, "<p>");
  for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
       text = close + 1) {
    add_escaped(page, text, (size_t)(open - text));
    tr_concat(&page->html, "<code>");
    add_escaped(page, open + 1, (size_t)(close - open - 1));
    tr_concat(&page->html, "</code>");
  }
  add_escaped(page, text, strlen(text));
  tr_concat(&page->html, "</p>\n");
}

void tr_page_begin(tr_page *page, const char *title) {
  tr_concat(&page->html,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
  tr_page_element(page, "title", title);
  tr_concat(&page->html, "<style>\n%s</style>\n</head>\n<body>\n",
            tr_built_in_text("plots/report.css"));
  tr_page_element(page, "h1", title);
}

bool tr_page_save(tr_page *page, tr_error *error) {
  if (page->error.status != TR_OK) {
    *error = page->error;
    return false;
  }
  tr_concat(&page->html, "</body>\n</html>\n");
  return tr_write_text(page->html.arena, page->path, tr_string_text(&page->html), error);
}

void tr_page_figure(tr_page *page, const tr_figure *figure) {
  tr_string picture = {figure->arena};
  tr_error later;
  const char *path = tr_format(figure->arena, "%s.%d.svg", page->path, ++page->figures);
  if (!tr_render_figure(figure, path, &picture, page->error.status ? &later : &page->error))
    return;
  /* gnuplot's own head has an XML declaration, and a title that would pop up under the pointer. */
  const char *box = strstr(picture.bytes, "viewBox=\"0 0 "), *body = strstr(picture.bytes, "<g ");
  if (!box || !body) {
    tr_fail(&page->error, "gnuplot wrote SVG of an unknown form");
    return;
  }
  char *rest;
  long width = strtol(box + strlen("viewBox=\"0 0 "), &rest, 10), height = strtol(rest, NULL, 10);
  tr_concat(&page->html, "<figure style=\"max-width: %ldpx\"><svg viewBox=\"0 0 %ld %ld\">\n",
            width + width / 10, width, height);
  tr_page_element(page, "desc", figure->title);
  tr_concat(&page->html, "%s</figure>\n", body);
}

void tr_page_listing(tr_page *page, const char *summary, const char *text, bool open) {
  tr_concat(&page->html, "<details%s>", open ? " open" : "");
  tr_page_element(page, "summary", summary);
  tr_page_element(page, "pre", text);
  tr_concat(&page->html, "</details>\n");
}

void tr_page_begin_table(tr_page *page) {
  tr_concat(&page->html, "<div class=\"table\"><table>\n<tr>");
}

void tr_page_heading(tr_page *page, const char *text, bool is_number) {
  tr_string wrapping = {page->html.arena}; /* a field's name may break after each _ */
  for (; *text; text++)
    tr_concat(&wrapping, "%c%s", *text, *text == '_' ? "\u200b" : "");
  tr_page_element(page, is_number ? "th class=\"number\"" : "th", tr_string_text(&wrapping));
}

void tr_page_row(tr_page *page, const char *style) {
  tr_concat(&page->html, *style ? "</tr>\n<tr class=\"%s\">" : "</tr>\n<tr>%s", style);
}

void tr_page_cell(tr_page *page, const char *text, bool is_number) {
  tr_page_element(page, is_number ? "td class=\"number\"" : "td", text);
}

void tr_page_end_table(tr_page *page) {
  tr_concat(&page->html, "</tr>\n</table></div>\n");
}
