"""A pull request on GitHub, through gh."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from diffchunk.hosts.client import Client, Invalid
from diffchunk.hosts.model import Conversation, Details, Host, Note, Thread, origin
from diffchunk.records.exports import Export, github

_PAGE = "pageInfo { hasNextPage endCursor }"
_NOTE = "id body createdAt viewerDidAuthor author { login }"
_THREAD = (
    "id isResolved isOutdated subjectType path diffSide startDiffSide line startLine "
    f"comments(first: 100) {{ {_PAGE} nodes {{ {_NOTE} }} }}"
)
_LISTS = "query($id: ID!, %s) { node(id: $id) { ... on %s { %s } } }"
_REPLY = """mutation($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) { comment { id } }
}"""
_RESOLVE = "mutation($id: ID!) { %s(input: {threadId: $id}) { thread { id } } }"


@dataclass
class GitHub(Host):
    client: Client
    project: str
    number: int
    name = "GitHub"
    _node_id = ""

    def details(self) -> Details:
        found = self.client.call("GET", self._path)
        with self.client.reading():
            self._node_id, base = found["node_id"], found["base"]
            is_open = found["state"] == "open"
            return Details(found["title"], found["body"] or "", found["head"]["sha"], base["ref"], base["sha"], is_open)

    def conversation(self) -> Conversation:
        wanted = {"reviewThreads": _THREAD, "reviews": _NOTE, "comments": _NOTE}
        with self.client.reading():
            lists = self._lists("PullRequest", self._node_id, wanted)
            threads = [*map(self._thread, lists["reviewThreads"])]
            said = lists["reviews"] + lists["comments"]
            comments = [_note(node) for node in sorted(said, key=lambda node: node["createdAt"]) if node["body"]]
        return Conversation([thread for thread in threads if thread.notes], comments)

    def post_findings(self, export: Export, conversation: Conversation) -> None:
        review = github.review(export)
        try:
            self.client.call("POST", f"{self._path}/reviews", review)
        except Invalid:
            if not review["comments"]:
                raise
            # GitHub's hunks may differ from ours, and it does not say which comment is out of place.
            self.post_findings(replace(export, has_host_diff=False), conversation)

    def post_comment(self, body: str) -> None:
        self.client.call("POST", f"{self._path}/reviews", {"event": "COMMENT", "body": body})

    def reply(self, thread: Thread, body: str) -> None:
        self._graphql(_REPLY, id=thread.id, body=body)

    def set_resolved(self, thread: Thread, is_resolved: bool) -> None:
        self._graphql(_RESOLVE % ("resolveReviewThread" if is_resolved else "unresolveReviewThread"), id=thread.id)

    @property
    def _path(self) -> str:
        return f"repos/{quote(self.project)}/pulls/{self.number}"

    def _graphql(self, query: str, **variables: object) -> Any:
        return self.client.call("POST", "graphql", {"query": query, "variables": variables})

    def _lists(self, kind: str, node_id: str, wanted: dict[str, str], after: str | None = None) -> dict[str, list[Any]]:
        """Some of a node's lists, each with the wanted fields. One call brings the next page of all that have more."""
        found: dict[str, list[Any]] = {name: [] for name in wanted}
        cursors = dict.fromkeys(wanted, after)
        while cursors:
            variables = ", ".join(f"${name}: String" for name in cursors)
            lists = " ".join(
                f"{name}(first: 100, after: ${name}) {{ {_PAGE} nodes {{ {wanted[name]} }} }}" for name in cursors
            )
            node = self._graphql(_LISTS % (variables, kind, lists), id=node_id, **cursors)["data"]["node"]
            for name in list(cursors):
                found[name] += filter(None, node[name]["nodes"])
                cursors[name] = node[name]["pageInfo"]["endCursor"]
                if not node[name]["pageInfo"]["hasNextPage"]:
                    del cursors[name]
        return found

    def _thread(self, node: dict[str, Any]) -> Thread:
        comments, page = node["comments"]["nodes"], node["comments"]["pageInfo"]
        if page["hasNextPage"]:
            rest = self._lists("PullRequestReviewThread", node["id"], {"comments": _NOTE}, page["endCursor"])
            comments += rest["comments"]
        thread = Thread(
            node["id"], origin(self.name, node["id"]), [*map(_note, comments)], node["isResolved"], node["path"]
        )
        if node["isOutdated"] or node["subjectType"] == "FILE" or not node["line"]:
            return thread
        start = node["startLine"] if node["startDiffSide"] == node["diffSide"] else None
        side = "old" if node["diffSide"] == "LEFT" else "new"
        return replace(thread, line=start or node["line"], end_line=node["line"], side=side)


def _note(node: dict[str, Any]) -> Note:
    """A comment of a deleted account has no author."""
    return Note(node["id"], (node["author"] or {"login": "ghost"})["login"], node["body"], node["viewerDidAuthor"])
