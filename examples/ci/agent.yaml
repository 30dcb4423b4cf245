port: 8080
workbooks: /data
