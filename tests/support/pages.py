"""Finding things in the page, and doing what a person does there."""

from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=document.title='sprung'> **bold** &amp;"


def card(page, path):
    return page.locator(f'.item[data-file="{path}"]')


def row(page, path, number):
    """The row of a new line."""
    return card(page, path).locator(f'.dc-body > .dc-lines > div:has(> i + i:text-is("{number}"))').last


def comment(line, text, suggestion=None):
    line.locator("i").last.click()
    form = line.locator("xpath=following-sibling::form[1]")
    form.get_by_label("Comment").fill(text)
    if suggestion is not None:
        form.get_by_role("button", name="Suggest an edit").click()
        expect(form.get_by_label("The new text")).to_have_value(line.locator("code").text_content())
        form.get_by_label("The new text").fill(suggestion)
    form.get_by_role("button", name="Save").click()
    expect(line.locator("xpath=following-sibling::details[1]")).to_contain_text(text.replace("`", ""))
