//! Each case is a small file and its outline, written as `name kind first-last`, with a `>` for each level of depth.

use super::*;

fn path(name: &str) -> RelPath {
    RelPath::new(name).unwrap()
}

#[track_caller]
fn check(name: &str, text: &str, definitions: &str, imports: &[u32]) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let outline = scan(&path(name), &text);
        let describe = |&Definition { name, line, end_line, kind, depth }: &Definition| {
            format!("{}{name} {kind:?} {line}-{end_line}", ">".repeat(depth.into()))
        };
        assert_eq!(outline.definitions.iter().map(describe).collect::<Vec<_>>().join(", "), definitions);
        assert_eq!(outline.imports, imports);
    }
}

#[test]
fn rust() {
    let text = r##"use std::{
    fmt,
};
/* fn hidden() { /* nested */ } */
pub(crate) const LIMIT: char = '{';
impl<'a, T> fmt::Display for Page<'a, T>
where
    T: Fn() -> u8,
{
    #[inline] pub const fn render(&self) {
        const LOCAL: &str = r#"" } fn quoted() {"#;
    }
}
mod other;
cfg_net! {
    static PORT: u16 = 1;
}
"##;
    let outline = "LIMIT Value 5-5, Page Block 6-13, >render Function 10-12, other Block 14-14, PORT Value 16-16";
    check("a.rs", text, outline, &[1, 2, 3]);
}

#[test]
fn python() {
    let text = r#"from a import (
    b,
)
LIMIT: int = 3
class Page:
    """
def quoted():
    """
    async def render(
        self,
    ) -> str:
        local = [1,
2]
# def hidden():
        return local

main()
"#;
    check("a.py", text, "LIMIT Value 4-4, Page Type 5-15, >render Function 9-15", &[1, 2, 3]);
}

#[test]
fn typescript() {
    let text = r#"import {
  a,
} from 'a'
const { b } = require('b')
export const open = async <T,>(url: string): Promise<T> => {
  const local = `${a ? `}` : '{'} function quoted() {`
  call(/[{'/]/)
}
export class Page<T extends { id: 1 }> extends Base {
  #draw = () => <p>it's {a}</p>
  static get(id: number): { a: 1 } {
    if (id) {}
  }
}
Page.prototype.close = function () {}
export type Id =
  | string
export const LIMIT = 3
"#;
    let outline = "open Function 5-8, Page Type 9-14, >#draw Function 10-10, >get Function 11-13, \
                   close Function 15-15, Id Type 16-17, LIMIT Value 18-18";
    check("a.tsx", text, outline, &[1, 2, 3, 4]);
}

#[test]
fn a_named_callback_is_a_function() {
    let text = "app.use('/', function guard(request) {\n  next()\n})\napp.use(function () {})\n";
    check("a.js", text, "guard Function 1-3", &[]);
}

#[test]
fn go() {
    let text = r#"import (
	"fmt"
)
const (
	A = iota
	B
)
type Store interface {
	Get(id int) error
}
func (s *Page[T]) Render() interface{} {
	var local = `
func quoted() {`
}
"#;
    let outline = "A Value 5-5, B Value 6-6, Store Type 8-10, >Get Function 9-9, Render Function 11-14";
    check("a.go", text, outline, &[1, 2, 3]);
}

#[test]
fn c() {
    let text = r#"#include <a.h>
#define OPEN(x) \
	do { x
int prototype(void);
typedef struct page {
	int (*draw)(void);
} page_t;
typedef void (*callback)(int);
enum { RED, GREEN = 2 };
static int count __read_mostly = 1;
static __printf(1, 2) struct page *
find_page(const char *name, ...)
	__acquires(lock)
{
#ifdef A
	if (a) {
#else
	if (b) {
#endif
	}
}
EXPORT_SYMBOL(find_page);
SYSCALL_DEFINE1(close, int, fd)
{
}
"#;
    let outline = "OPEN Value 2-3, page Type 5-7, page_t Type 7-7, callback Type 8-8, RED Value 9-9, GREEN Value 9-9, \
                   count Value 10-10, find_page Function 12-21, close Function 23-25";
    check("a.c", text, outline, &[1]);
}

#[test]
fn cpp() {
    let text = r#"namespace db {
template <class T>
class EXPORT Page final : public Base<T> {
 public:
  Page() : a_{1}, b_(R"x(})x") {}
  void Declared();
  bool operator==(const Page& other) const { return true; }
};
auto Page::Size() const -> int {
}
}
"#;
    let outline = "db Block 1-11, >Page Type 3-8, >>Page Function 5-5, >>operator== Function 7-7, >Size Function 9-10";
    check("a.cc", text, outline, &[]);
}

#[test]
fn java_and_c_sharp() {
    let text = r#"import a.B;
@Deprecated(since = "1")
public class Page<T> {
  static final int LIMIT = 3;
  private int count = compute(1);
  Page() {}
  @Override public <U> List<U>[] render(int a)
      throws IOException {
    return new Base(a) {
      void run() {}
    };
  }
}
"#;
    let outline = "Page Type 3-13, >LIMIT Value 4-4, >count Value 5-5, >Page Function 6-6, \
                   >render Function 7-12, >>run Function 10-10";
    check("A.java", text, outline, &[1]);

    let text = r#"using System;
namespace App.Web;
public record struct Page
{
    [Obsolete] public string Root { get; } = @"c:\";
    public async Task<(int, int)> Render<T>() where T : new()
    {
        using var file = Open();
    }
}
"#;
    check("A.cs", text, "Web Block 2-2, Page Type 3-10, >Root Value 5-5, >Render Function 6-9", &[1]);
}

#[test]
fn kotlin_and_swift() {
    let text = r#"import a.B
data class Id(val value: Int)
class Page {
  companion object {
    const val LIMIT = 3
  }
  fun <T> List<T>.render() =
    map { val local = "${f("}")}" }
  @Test fun `it works`() {}
}
"#;
    let outline = "Id Type 2-2, >value Value 2-2, Page Type 3-10, >LIMIT Value 5-5, \
                   >render Function 7-8, >it works Function 9-9";
    check("a.kt", text, outline, &[1]);

    let text = r#"@testable import App
extension Page: Equatable {
    private(set) var title = "\(f("{"))"
    init?(id: Int) {
        let local = 1
    }
    class func render() {}
}
"#;
    check("a.swift", text, "Page Block 2-8, >title Value 3-3, >init Function 4-6, >render Function 7-7", &[1]);
}

#[test]
fn php() {
    let text = r#"<?php
use A\B;
final class Page
{
    private ?string $title = null;
    #[Pure] public static function render()
    {
        return f(<<<HTML
        } function quoted() {
        HTML);
    }
}
"#;
    check("a.php", text, "Page Type 3-12, >title Value 5-5, >render Function 6-11", &[2]);
}

#[test]
fn languages_that_close_with_a_word() {
    let text = r#"require 'a'
class Web::Page < Base
  QUOTE = /['"]/
  def self.valid?(a)
    f(<<~TEXT)
def quoted
    TEXT
  rescue Error
    nil
  end
private
  def [](key) = 1
end
"#;
    check("a.rb", text, "Page Type 2-13, >QUOTE Value 3-3, >valid? Function 4-10, >[] Function 12-12", &[1]);

    check("a.rb", "require 'a'\nbegin\n  f(?\")\n  def b; end\nend\n", "b Function 4-4", &[1]);

    check("a.rb", "A = / \n  ' \n/x\ndef b; end\n", "A Value 1-3, b Function 4-4", &[]);

    let text = "local a = require('a')\n--[[\nfunction hidden()\n]]\nfunction M.page:render()\n  local b = 1\nend\n";
    check("a.lua", text, "render Function 5-7", &[1]);

    let text = "defmodule App.Page do\n  use B\n  @doc \"\"\"\n  def quoted\n  \"\"\"\n  def ok?(a), do: ?\"\n  defp b do\n  end\nend\n";
    check("a.ex", text, "Page Type 1-9, >ok? Function 6-6, >b Function 7-8", &[2]);

    let text = "#!/bin/sh\n. ./lib.sh\nLIMIT=$((1 << n))\nshow-help()\n{\n  cat <<EOF\nquoted() {\nEOF\n  n=${#a}\n}\n";
    check("run", text, "LIMIT Value 3-3, show-help Function 4-10", &[2]);
}

#[test]
fn other_languages_are_guessed_and_data_is_left_alone() {
    check("a.zig", "pub fn main() void {\n    const a = 1;\n}\n", "main Function 1-3", &[]);
    check("a.sql", "CREATE TABLE IF NOT EXISTS pages (\n  id int\n);\n", "pages Type 1-3, >id Value 2-2", &[]);
    check("a.clj", "(defn page-count [a]\n  1)\n", "page-count Function 1-2", &[]);
    check("a.txt", "class notes\n", "", &[]);
    assert!(
        is_code(&path("a/b.hs")) && is_code(&path("B.CPP")) && !is_code(&path("a.md")) && !is_code(&path("a.json"))
    );
}

#[test]
fn terraform_prisma_and_erlang() {
    let text = include_str!("../../../fixtures/outline/storage.tf");
    let outline = "retention_window Value 6-14, prefix Value 17-17, tags Value 18-20, audit-logs Type 23-28, \
                   current Type 30-30, queue Type 32-34, bucket_name Value 36-38";
    check("a.tf", text, outline, &[]);

    let text = "generator js {\n  a = 1\n}\nmodel B {\n  type Int @id\n  @@index([type])\n}\n";
    check("a.prisma", text, "js Block 1-3, B Type 4-7, >type Value 5-5", &[]);

    let text = include_str!("../../../fixtures/outline/lease.erl");
    let outline = "lease Type 2-2, GRACE Value 7-7, lease Type 9-12, >owner Value 10-10, >expires Value 11-11, \
                   outcome Type 14-16, on_expiry Function 18-18, renew Function 21-22, renew Function 23-29, \
                   quote Function 31-31, log Function 33-34";
    check("a.erl", text, outline, &[3, 4]);
}

#[test]
fn a_cell_holds_what_it_defines() {
    let text = "\n# %% cell 1 [py]\nimport a\ndef b():\n  pass\n\n\n# %% cell 2 [py]\n\n# %% cell 3 [md]\r# C\rd\n";
    check("a.ipynb", text, "cell 1 Block 2-5, >b Function 4-5, cell 3 Block 10-10, >C Heading 10-10", &[3]);
}

#[test]
fn fields_span_their_values() {
    let text = "class A(Model):\n    b: int\n    c = Column(\n        d=1,\n    )\n    def e(self):\n        f = 1\n";
    check("a.py", text, "A Type 1-7, >b Value 2-2, >c Value 3-5, >e Function 6-7", &[]);
    let text = "struct A {\n    #[serde(default)]\n    pub r#type: u8,\n    default: Vec<\n        u8,\n    >,\n}\n";
    check("a.rs", text, "A Type 1-7, >type Value 3-3, >default Value 4-6", &[]);
    let text = "type A struct {\n\tsync.Mutex\n\tBase\n\tB *int `json:\"b\"`\n\tC []struct {\n\t\tD int\n\t}\n}\n";
    check("a.go", text, "A Type 1-8, >B Value 4-4, >C Value 5-7, >>D Value 6-6", &[]);
    let text = "interface A {\n  type?: string\n  b: {\n    c: number\n  }\n}\nclass D {\n  private e = f()\n}\n";
    check("a.ts", text, "A Type 1-6, >type Value 2-2, >b Value 3-5, >>c Value 4-4, D Type 7-9, >e Value 8-8", &[]);
    let text = "record A(\n  @B Map<C, D> e,\n  int f\n) {\n  void g(int h) {}\n}\n";
    check("A.java", text, "A Type 1-6, >e Value 2-2, >f Value 3-3, >g Function 5-5", &[]);
    let text = "class A {\n  int b_ = 1;\n  void c(int d);\n};\nstruct E {\n  int f;\n};\n";
    check("a.h", text, "A Type 1-4, >b_ Value 2-2, E Type 5-7", &[]);
    check("a.rb", "class A\n  has_many :b\nend\n", "A Type 1-3, >b Value 2-2", &[]);
    check("a.ex", "defmodule A do\n  schema \"a\" do\n    field :b\n  end\nend\n", "A Type 1-5, >b Value 3-3", &[]);
}

#[test]
fn schemas_have_fields() {
    let text = "const a = z.object({\n  b: z.string({ no: 1 }),\n  c: z.object({ d: e }),\n}).refine(f, { no: 1 })\n";
    check("a.ts", text, "a Value 1-4, >b Value 2-2, >c Value 3-3, >>d Value 3-3", &[]);
    check("a.proto", "message A {\n  repeated b.C d = 1;\n}\n", "A Type 1-3, >d Value 2-2", &[]);
    check("a.graphql", "type A {\n  message(b: ID): C!\n}\n", "A Type 1-3, >message Value 2-2", &[]);
    let text = "CREATE TABLE public.\"A\" (\n  \"b\" TEXT,\n  PRIMARY KEY (b)\n);\n";
    check("a.sql", text, "A Type 1-4, >b Value 2-2", &[]);
    check("schema.rb", "create_table \"a\" do |t|\n  t.string \"b\"\nend\n", "b Value 2-2", &[]);
}

#[test]
fn keys_span_their_values() {
    let text = "a: &x # b: 1\n  c: |\n    no: 1\n  'd':\n  - no: 1\n    no: 2\n\n# e\n---\nf: http://g\n";
    check("a.yml", text, "a Value 1-6, >c Value 2-3, >d Value 4-6, f Value 10-10", &[]);
    let text = "{\n  // \"no\": 1\n  \"a\": {\n    \"b\": [\n      { \"no\": 1 }\n    ]\n  },\n  c: \"}\"\n}\n";
    check("a.json", text, "a Value 3-7, >b Value 4-6, c Value 8-8", &[]);
    let text = "a = \"\"\"\nno = 1\n\"\"\"\n[b.c]\nd = [\n  [1],\n] # e\n\n[[f]]\nno = 1\n[[f]]\nno = 2\n";
    check("a.toml", text, "a Value 1-3, c Value 4-7, >d Value 5-7, f Value 9-12", &[]);
    check("a.ini", "; no = 1\n[a]\nb =\n  no>=1\nc: 1\n", "a Value 2-5, >b Value 3-4, >c Value 5-5", &[]);
    check("a.properties", "a.b=1\\\nno=2\n", "b Value 1-2", &[]);
    check(".env.example", "export A_B=\n# NO=1\nC=1\n", "A_B Value 1-1, C Value 3-3", &[]);
}

#[test]
fn data_has_few_keys() {
    check("a.json", "[{ \"a\": 1 }]\n", "", &[]);
    let rows: String = (0..600).map(|row| format!("  row{row}: 1\n")).collect();
    check("a.yaml", &format!("rows:\n{rows}"), "rows Value 1-601", &[]);
}

#[test]
fn headings_span_their_sections() {
    let text = "---\ntitle: a\n---\n# Guide #\n```sh\n# comment\n```\n\nC#\n--\ntext\n\n## Next\n#tag\n";
    check("a.md", text, "Guide Heading 4-14, >C# Heading 9-11, >Next Heading 13-14", &[]);
    let text = "=====\nGuide\n=====\n\nFirst\n=====\ntext\n\n----\n\nSecond\n======\n";
    check("a.rst", text, "Guide Heading 2-12, >First Heading 5-9, >Second Heading 11-12", &[]);
}

#[test]
fn a_name_never_spans_lines() {
    check("a.js", "#\ncreate() {}\n", "create Function 2-2", &[]);
    check("a.kt", "val \"a\nb\" = 1\nfun `c\\\nd`() {}\n", "", &[]);
}

#[test]
fn an_unclosed_bracket_spoils_only_its_own_function() {
    check("a.js", "function a() {\n  if (b) {\n    c(\n}\nconst d = 1\n", "a Function 1-4, d Value 5-5", &[]);
}
