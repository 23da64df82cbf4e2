(method_declaration returns: (_) @type name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.function
(operator_declaration type: (_) @type "operator" @name operator: _ @name parameters: (_) @parameters body: (_)? @body) @definition.function
(indexer_declaration type: (_) @type "this" @name parameters: (_) @parameters) @definition.function
(class_declaration name: (_) @name (parameter_list)? @parameters (base_list)? @bases) @definition.class
(struct_declaration name: (_) @name (parameter_list)? @parameters (base_list)? @bases) @definition.class
(record_declaration name: (_) @name (parameter_list)? @parameters (base_list)? @bases) @definition.class
((interface_declaration name: (_) @name (base_list)? @bases) @definition.interface (#set! members "public"))
((enum_declaration name: (_) @name) @definition.enum (#set! members "public"))
(enum_member_declaration name: (_) @name) @definition.constant
(delegate_declaration type: (_) @type name: (_) @name parameters: (_) @parameters) @definition.type
(property_declaration type: (_) @type name: (_) @name value: (_)? @body) @definition.variable
(event_declaration type: (_) @type name: (_) @name) @definition.variable
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.variable
(event_field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.variable

[(namespace_declaration name: (_) @package) (file_scoped_namespace_declaration name: (_) @package)]
(using_directive) @import
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal) (preproc_arg)] @literal
(comment) @comment
