"""Answers questions about a folder from another search engine's index.

Usage: engines.py fts5|tantivy PAGES INDEX. Each line of input is some keywords,
and each line of output a JSON string with the best eight pages and their snippets.
"""

import json
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

Search = Callable[[list[str]], list[str]]


def with_pairs(text: str) -> str:
    """Neither engine splits Chinese, so both get pairs of characters, as lx uses."""

    def pairs(run: re.Match[str]) -> str:
        return " " + " ".join(run[0][i : i + 2] for i in range(max(len(run[0]) - 1, 1))) + " "

    return re.sub("[\u4e00-\u9fff]+", pairs, text)


def pages(folder: Path) -> Iterator[tuple[str, str]]:
    for page in sorted(folder.rglob("*.mdx")):
        yield str(page), with_pairs(page.read_text(errors="replace"))


def fts5(folder: Path, index: Path) -> Search:
    database = sqlite3.connect(index / "fts5.db")
    database.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, body, tokenize='porter unicode61')")
    database.executemany("INSERT INTO pages VALUES (?, ?)", pages(folder))
    database.execute("INSERT INTO pages(pages) VALUES ('optimize')")
    database.commit()
    query = "SELECT path || snippet(pages, 1, '', '', '', 32) FROM pages WHERE pages MATCH ? ORDER BY rank LIMIT 8"
    return lambda words: [row[0] for row in database.execute(query, [" OR ".join(f'"{word}"' for word in words)])]


def tantivy(folder: Path, index: Path) -> Search:
    import tantivy as engine

    fields = engine.SchemaBuilder()
    fields.add_text_field("path", stored=True, tokenizer_name="raw")
    fields.add_text_field("body", stored=True, tokenizer_name="en_stem")
    schema = fields.build()
    stored = engine.Index(schema, str(index))
    writer = stored.writer(num_threads=1)
    for path, body in pages(folder):
        writer.add_document(engine.Document(path=path, body=body))
    writer.commit()
    writer.wait_merging_threads()
    stored.reload()
    searcher = stored.searcher()

    def search(words: list[str]) -> list[str]:
        query = stored.parse_query(" ".join(words), ["body"])
        snippets = engine.SnippetGenerator.create(searcher, query, schema, "body")
        found = [searcher.doc(address) for _, address in searcher.search(query, 8, count=False).hits]
        return [str(page.get_first("path")) + snippets.snippet_from_doc(page).fragment() for page in found]

    return search


def main() -> None:
    search = {"fts5": fts5, "tantivy": tantivy}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
    for line in sys.stdin:
        print(json.dumps("\n".join(search(with_pairs(line).split()))), flush=True)


if __name__ == "__main__":
    main()
