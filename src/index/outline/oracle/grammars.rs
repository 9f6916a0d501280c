//! The grammars that the scanner is checked against.

use tree_sitter::Language;

pub struct Grammar {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub language: Language,
    /// Queries for what must be found: the grammar's own `tags.scm`, where it has one.
    pub tags: &'static [&'static str],
    /// A query for the functions and types that the tags leave out, and that are right to report.
    pub untagged: &'static str,
}

const KOTLIN_TAGS: &str = "
    (class_declaration name: (_) @name) @definition.class
    (object_declaration name: (_) @name) @definition.class
    (function_declaration name: (_) @name) @definition.function";
const SHELL_TAGS: &str = "(function_definition name: (_) @name) @definition.function";
const ERLANG_TAGS: &str = "
    (fun_decl clause: (function_clause name: (_) @name)) @definition.function
    (callback fun: (_) @name) @definition.function
    (module_attribute name: (_) @name) @definition.module
    (record_decl name: (_) @name) @definition.type
    (type_alias name: (type_name name: (_) @name)) @definition.type
    (opaque name: (type_name name: (_) @name)) @definition.type";
const PRISMA_TAGS: &str = "
    (model_declaration . (identifier) @name) @definition.type
    (view_declaration . (identifier) @name) @definition.type
    (type_declaration . (identifier) @name) @definition.type
    (enum_declaration . (identifier) @name) @definition.type
    (column_declaration . (identifier) @name) @definition.field";
const TERRAFORM_TAGS: &str = "(config_file (body (block (string_lit) @name . (block_start)) @definition.type))";
const UNTAGGED_C: &str = "
    (union_specifier name: (_) @name body: (_))
    (type_definition declarator: (_) @name)
    (function_definition declarator: (parenthesized_declarator) @name)";
const UNTAGGED_TYPESCRIPT: &str = "
    (method_definition name: (_) @name)
    (type_alias_declaration name: (_) @name)
    (enum_declaration name: (_) @name)
    (internal_module name: (_) @name)
    (public_field_definition name: (_) @name value: [(arrow_function) (function_expression)])
    (variable_declarator name: (_) @name value: (class))";

pub fn grammars() -> Vec<Grammar> {
    const TYPESCRIPT_TAGS: &[&str] = &[tree_sitter_javascript::TAGS_QUERY, tree_sitter_typescript::TAGS_QUERY];
    let grammar = |name, extensions, language, tags, untagged| Grammar {
        name,
        extensions,
        language: Language::new(language),
        tags,
        untagged,
    };
    vec![
        grammar("C", &["c"], tree_sitter_c::LANGUAGE, &[tree_sitter_c::TAGS_QUERY], UNTAGGED_C),
        grammar(
            "C++",
            &["cc", "cpp", "h", "hpp"],
            tree_sitter_cpp::LANGUAGE,
            &[tree_sitter_cpp::TAGS_QUERY],
            "(union_specifier name: (_) @name body: (_))
             (type_definition declarator: (_) @name)
             (alias_declaration name: (_) @name)
             (class_specifier name: (_) @name body: (_))
             (struct_specifier name: (_) @name body: (_))
             (function_definition declarator: (_) @name)
             (field_declaration declarator: (_) @name default_value: (_))",
        ),
        grammar(
            "C#",
            &["cs"],
            tree_sitter_c_sharp::LANGUAGE,
            &[tree_sitter_c_sharp::TAGS_QUERY],
            "(constructor_declaration name: (_) @name)
             (local_function_statement name: (_) @name)
             (struct_declaration name: (_) @name)
             (record_declaration name: (_) @name)
             (enum_declaration name: (_) @name)
             (delegate_declaration name: (_) @name)
             (operator_declaration \"operator\" @name)",
        ),
        grammar("Elixir", &["ex", "exs"], tree_sitter_elixir::LANGUAGE, &[tree_sitter_elixir::TAGS_QUERY], ""),
        grammar("Erlang", &["erl", "hrl"], tree_sitter_erlang::LANGUAGE, &[ERLANG_TAGS], ""),
        grammar(
            "Go",
            &["go"],
            tree_sitter_go::LANGUAGE,
            &[tree_sitter_go::TAGS_QUERY],
            "(method_elem name: (_) @name) (type_alias name: (_) @name)",
        ),
        grammar(
            "Java",
            &["java"],
            tree_sitter_java::LANGUAGE,
            &[tree_sitter_java::TAGS_QUERY],
            "(constructor_declaration name: (_) @name)
             (enum_declaration name: (_) @name)
             (record_declaration name: (_) @name)
             (annotation_type_declaration name: (_) @name)
             (annotation_type_element_declaration name: (_) @name)",
        ),
        grammar(
            "JavaScript",
            &["js", "mjs", "cjs", "jsx"],
            tree_sitter_javascript::LANGUAGE,
            &[tree_sitter_javascript::TAGS_QUERY],
            "(method_definition name: (_) @name)
             (field_definition property: (_) @name value: [(arrow_function) (function_expression)])
             (variable_declarator name: (_) @name value: (class))",
        ),
        grammar(
            "Kotlin",
            &["kt"],
            tree_sitter_kotlin_ng::LANGUAGE,
            &[KOTLIN_TAGS],
            "(type_alias (identifier) @name) (companion_object name: (_) @name)",
        ),
        grammar("Lua", &["lua"], tree_sitter_lua::LANGUAGE, &[tree_sitter_lua::TAGS_QUERY], ""),
        grammar(
            "PHP",
            &["php"],
            tree_sitter_php::LANGUAGE_PHP,
            &[tree_sitter_php::TAGS_QUERY],
            "(enum_declaration name: (_) @name)",
        ),
        grammar("Prisma", &["prisma"], tree_sitter_prisma_io::LANGUAGE, &[PRISMA_TAGS], ""),
        grammar("Python", &["py"], tree_sitter_python::LANGUAGE, &[tree_sitter_python::TAGS_QUERY], ""),
        grammar("Ruby", &["rb"], tree_sitter_ruby::LANGUAGE, &[tree_sitter_ruby::TAGS_QUERY], ""),
        grammar(
            "Rust",
            &["rs"],
            tree_sitter_rust::LANGUAGE,
            &[tree_sitter_rust::TAGS_QUERY],
            "(function_signature_item name: (_) @name)",
        ),
        grammar("Shell", &["sh"], tree_sitter_bash::LANGUAGE, &[SHELL_TAGS], ""),
        grammar(
            "Swift",
            &["swift"],
            tree_sitter_swift::LANGUAGE,
            &[tree_sitter_swift::TAGS_QUERY],
            "(typealias_declaration name: (_) @name)
             (associatedtype_declaration name: (_) @name)
             (init_declaration \"init\" @name)
             (subscript_declaration \"subscript\" @name)",
        ),
        grammar("Terraform", &["tf"], tree_sitter_hcl::LANGUAGE, &[TERRAFORM_TAGS], ""),
        grammar("TSX", &["tsx"], tree_sitter_typescript::LANGUAGE_TSX, TYPESCRIPT_TAGS, UNTAGGED_TYPESCRIPT),
        grammar(
            "TypeScript",
            &["ts", "mts", "cts"],
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            TYPESCRIPT_TAGS,
            UNTAGGED_TYPESCRIPT,
        ),
    ]
}
