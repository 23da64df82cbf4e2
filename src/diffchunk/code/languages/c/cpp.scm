(function_declarator declarator: [(qualified_identifier) (operator_name) (destructor_name)] @name parameters: (_) @parameters) @definition.function
((class_specifier name: (_) @name (base_class_clause)? @bases body: (_)) @definition.class (#set! members "private"))
((struct_specifier name: (_) @name (base_class_clause) @bases body: (_)) @definition.class (#set! members "public"))
(namespace_definition name: (_) @name) @definition.module
((alias_declaration name: (_) @name type: (_) @type) @definition.type (#set! modifier "alias"))
(reference_declarator (field_identifier) @name) @definition.variable

(field_declaration_list (access_specifier) @access)
(raw_string_literal) @literal
