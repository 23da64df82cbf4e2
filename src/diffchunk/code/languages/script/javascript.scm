(function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @definition.function
(method_definition name: (_) @name parameters: (_) @parameters body: (_) @body) @definition.function
(variable_declarator name: (identifier) @name value: (_ parameters: (_) @parameters body: (_) @body)) @definition.function
(field_definition property: (_) @name value: (_ parameters: (_) @parameters body: (_) @body)) @definition.function
(field_definition property: (_) @name value: (_)? @value) @definition.variable
((variable_declarator name: (identifier) @name value: (object) @value) @definition.variable (#set! members "public"))
(variable_declarator value: (object (pair key: (property_identifier) @name
  value: (_ parameters: (_) @parameters body: (_) @body)) @definition.function))
(variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @definition.attribute
