image: nginx:1.27
scheduling: Divided
