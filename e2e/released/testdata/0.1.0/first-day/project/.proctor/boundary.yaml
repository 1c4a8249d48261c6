agents: {dev: {write: [answer], command: [sh, -c, 'echo 42 >answer']}}
