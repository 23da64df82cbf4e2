; A declarator is captured, and the language's wrappers widen it to the whole declaration.
(function_declarator declarator: [(identifier) (field_identifier)] @name parameters: (_) @parameters) @definition.function
(function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (field_identifier) @name)) parameters: (_) @parameters) @definition.variable
(function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (type_identifier) @name)) parameters: (_) @parameters) @definition.type
((struct_specifier name: (_) @name body: (_)) @definition.class (#set! members "public"))
((union_specifier name: (_) @name body: (_)) @definition.class (#set! members "public"))
((type_definition type: (struct_specifier !name body: (_)) declarator: (type_identifier) @name) @definition.class (#set! members "public"))
(enum_specifier name: (_) @name body: (_)) @definition.enum
((enumerator name: (_) @name) @definition.constant (#set! modifier "global"))
(type_definition declarator: [(type_identifier) @name (pointer_declarator declarator: (type_identifier) @name)]) @definition.type
(field_declaration declarator: [(field_identifier) @name (array_declarator declarator: (field_identifier) @name)]) @definition.variable
(pointer_declarator declarator: [(field_identifier) @name (array_declarator declarator: (field_identifier) @name)]) @definition.variable
(declaration declarator: [
  (identifier) @name
  (init_declarator declarator: (identifier) @name)
  (array_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: [(identifier) @name (array_declarator declarator: (identifier) @name)])
  (init_declarator declarator: (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)]))]) @definition.variable
(preproc_def name: (_) @name) @definition.macro
(preproc_function_def name: (_) @name parameters: (_) @parameters) @definition.macro

[(compound_statement) (parameter_list)] @scope
[(string_literal) (char_literal) (system_lib_string) (preproc_arg)] @literal
(comment) @comment
