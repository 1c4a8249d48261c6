base_url: http://127.0.0.1:34681
model: mock
battery: mine
system_prompt: 'Key {{SECRET_KEY}}.'
