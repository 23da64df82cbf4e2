; The grammar has no node for a parameter list, so its two brackets are captured.
(function_declaration "func" . _ @name "(" @parameters ")" @parameters ("->" . (_) @type)? body: (_) @body) @definition.function
(protocol_function_declaration "func" . _ @name "(" @parameters ")" @parameters ("->" . (_) @type)?) @definition.function
(init_declaration "init" @name "(" @parameters ")" @parameters body: (_)? @body) @definition.function
(subscript_declaration "subscript" @name "(" @parameters ")" @parameters) @definition.function
(class_declaration "extension" name: (_) @name) @definition.extension
(class_declaration "enum" name: (type_identifier) @name) @definition.enum
(class_declaration name: (type_identifier) @name) @definition.class
((protocol_declaration name: (_) @name) @definition.interface (#set! members "public"))
((typealias_declaration "typealias" . (_) @name "=" . (_) @type) @definition.type (#set! modifier "alias"))
(property_declaration name: (pattern (simple_identifier) @name) (type_annotation)? @type) @definition.variable
(protocol_property_declaration name: (pattern (simple_identifier) @name) (type_annotation)? @type) @definition.variable
((enum_entry name: (simple_identifier) @name . (enum_type_parameters)? @type) @definition.constant (#set! public "yes"))

(import_declaration) @import
(inheritance_specifier) @embedded
[(lambda_literal) (deinit_declaration)] @scope
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @literal
[(comment) (multiline_comment)] @comment
